using UnityEngine;
using UnityEngine.SceneManagement;
using UnityEngine.UI;

[RequireComponent(typeof(Rigidbody))]
public class Player : MonoBehaviour
{
    public Text label;

    [RuntimeInitializeOnLoadMethod]
    private static void Boot() => new GameObject("Player").AddComponent<Player>().label = new GameObject("Label").AddComponent<Text>();

    private void Update()
    {
        if (Input.GetKeyDown(KeyCode.Space)) GetComponent<Rigidbody>().velocity += Vector3.up;
        label.text = "Speed " + GetComponent<Rigidbody>().velocity.y;
        if (Time.frameCount < 10) return;
        Debug.Log(label.text);
        Application.Quit();
    }
}
